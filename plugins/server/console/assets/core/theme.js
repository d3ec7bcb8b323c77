import { h } from "./dom.js";

const key = "tenon-theme";

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(key) ?? "system";
}

export function themePicker() {
  const options = ["System", "Light", "Dark"].map((it) => h("option", { value: it.toLowerCase() }, `${it} theme`));
  const picker = h("select", { "aria-label": "Theme", class: "quiet" }, ...options);
  picker.value = localStorage.getItem(key) ?? "system";
  picker.addEventListener("change", () => {
    localStorage.setItem(key, picker.value);
    applyTheme();
  });
  return picker;
}
