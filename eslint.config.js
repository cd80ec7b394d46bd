import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target"] },
  js.configs.recommended,
  { files: ["web/site/scripts/*.js"], languageOptions: { globals: globals.worker } },
  { files: ["web/site/scripts/page/*.js", "web/site/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["crates/xtask/bench/**", "tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
