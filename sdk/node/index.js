// index.d.ts says what each of these does.
export { db, http } from "./lib/helpers.js";
export { Module } from "./lib/module.js";
export { Content, Reply, TenonError, respond } from "./lib/results.js";
export { t } from "./lib/schemas.js";
