import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import browserslistToEsbuild from "browserslist-to-esbuild";
import { defineConfig, type Plugin } from "vite";

/** WhiteNoise serves the .gz beside a file to any browser that takes it. */
const precompressed: Plugin = {
  name: "precompressed",
  writeBundle({ dir }, bundle) {
    for (const name of Object.keys(bundle).filter((name) => /\.(js|css)$/.test(name))) {
      writeFileSync(`${dir}/${name}.gz`, gzipSync(readFileSync(`${dir}/${name}`), { level: 9 }));
    }
  },
};

const target = browserslistToEsbuild();

const oldestBrowsers: Plugin = {
  name: "oldest-browsers",
  transformIndexHtml(page) {
    const names = target.map((one) => one.replace(/^./, (first) => first.toUpperCase()).replace(/\d/, " $&"));
    return page.replace(
      "OLDEST_BROWSERS",
      new Intl.ListFormat("en-GB", { type: "disjunction" }).format(names),
    );
  },
};

export default defineConfig({
  base: "/static/",
  plugins: [react(), oldestBrowsers, precompressed],
  build: {
    target,
    outDir: "../cortex_review/site/ui",
    emptyOutDir: true,
    // The content security policy allows no inline font or script.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    license: { fileName: "licences.txt" },
  },
});
