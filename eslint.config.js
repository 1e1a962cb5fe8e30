import css from "@eslint/css";
import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["build/", "**/.terraform/", "examples/sdk/*/sdk/", "examples/sdk/*/out/"] },
  {
    files: ["**/*.js"],
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: "error",
      "max-lines-per-function": ["error", 80],
      "no-undef": "off", // tsc knows the names that scripts share.
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "A user's text must stay text.",
        })),
      ],
    },
  },
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.ts"] })),
  { files: ["src/render/**/*.js"], languageOptions: { sourceType: "script" } },
  {
    files: ["src/**/*.css"],
    language: "css/css",
    plugins: { css },
    rules: { ...css.configs.recommended.rules, "css/use-baseline": ["error", { available: 2024 }] },
  },
  {
    files: ["src/server/web/**/*.css"], // They share the variables of base.css.
    rules: { "css/no-invalid-properties": ["error", { allowUnknownVariables: true }] },
  },
];
