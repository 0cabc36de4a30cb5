/**
 * Only what Biome and tsc cannot check: that the source calls nothing that the browsers in package.json lack.
 * Those all have whatever was in every browser by the end of 2022.
 */

import parser from "@typescript-eslint/parser";
import baseline from "eslint-plugin-baseline-js";

// Later, or with a quirk on some platform, but in all of those browsers as far as we use them.
const ignoreFeatures = [
  "abortsignal-timeout",
  // Only a hint: every pixel that is drawn is opaque anyway.
  "canvas-2d-alpha",
  "compression-streams",
  "input-file-webkitdirectory",
  "keyboard-events",
  "window",
];
const typed = { preset: "type-aware" };

export default [
  { ignores: ["src/**/*.test.ts", "src/**/*.d.ts"] },
  {
    files: ["src/**/*.{ts,tsx}"],
    languageOptions: { parser, parserOptions: { projectService: true } },
    plugins: { baseline },
    rules: {
      "baseline/use-baseline": [
        "error",
        { available: 2022, includeWebApis: typed, includeJsBuiltins: typed, ignoreFeatures },
      ],
    },
  },
];
