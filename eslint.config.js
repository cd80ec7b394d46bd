import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target"] },
  js.configs.recommended,
  { files: ["static/**"], languageOptions: { globals: globals.worker } },
  { files: ["benches/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
