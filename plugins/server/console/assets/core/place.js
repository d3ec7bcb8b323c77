// Addresses within the console, such as #/runs/ID. Whatever their parts hold, they never leave the page.

/** @param {...string} parts */
export const address = (...parts) => `#/${parts.map((it) => encodeURIComponent(it)).join("/")}`;

export function currentPlace() {
  try {
    return location.hash.startsWith("#/")
      ? location.hash.slice(2).split("/").filter(Boolean).map(decodeURIComponent)
      : [];
  } catch {
    return [location.hash];
  }
}
