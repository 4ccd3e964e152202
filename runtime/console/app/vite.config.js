import { fileURLToPath } from "node:url";
import vue from "@vitejs/plugin-vue";
import { defineConfig } from "vite";
import { libraries } from "./tools/libraries.js";

const minify = !process.env.DJLUA_APP_READABLE;

export default defineConfig({
  // Hoisted markup is set through innerHTML, where the content policy would refuse its style attributes.
  plugins: [vue({ template: { compilerOptions: { hoistStatic: false } } }), libraries({ minify })],
  resolve: { alias: { "@": fileURLToPath(new URL("src", import.meta.url)) } },
  build: {
    target: "es2022",
    minify,
    emptyOutDir: true,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    modulePreload: { polyfill: false },
  },
});
