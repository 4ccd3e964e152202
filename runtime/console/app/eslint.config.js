// Run from the top of the checkout, so that it covers spec/console too.
import js from "@eslint/js";
import prettier from "eslint-config-prettier";
import vue from "eslint-plugin-vue";
import globals from "globals";
import typescript from "typescript-eslint";

const markup = "Data is shown as text, never as markup.";

export default typescript.config(
  { ignores: ["**/openapi.d.ts"] },
  js.configs.recommended,
  typescript.configs.recommended,
  vue.configs["flat/recommended"],
  prettier,
  { files: ["**/*.vue"], languageOptions: { parserOptions: { parser: typescript.parser } } },
  { files: ["**/*.vue"], rules: { "no-undef": "off" } },
  { files: ["**/*.{js,mjs}"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    rules: {
      "vue/no-v-html": "error",
      "vue/require-default-prop": "off",
      "no-eval": "error",
      "no-new-func": "error",
      "no-restricted-syntax": [
        "error",
        { selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]", message: markup },
        { selector: "Identifier[name='dangerouslyUseHTMLString']", message: markup },
      ],
      "vue/no-restricted-static-attribute": ["error", { key: "raw-content", message: markup }],
    },
  },
);
