// A Vite plugin that leaves the libraries to esbuild, which bundles them in a tenth of Rollup's time.
// It also gathers their licences into licenses.txt.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { build } from "esbuild";

const SWITCHES = {
  "process.env.NODE_ENV": '"production"',
  __VUE_OPTIONS_API__: "true",
  __VUE_PROD_DEVTOOLS__: "false",
  __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: "false",
  __VUE_I18N_FULL_INSTALL__: "true",
  __VUE_I18N_LEGACY_API__: "false",
  __INTLIFY_PROD_DEVTOOLS__: "false",
  __INTLIFY_DROP_MESSAGE_COMPILER__: "false",
};

const isLibrary = (id) => /^(@\w|[a-z])[\w@/.-]*$/.test(id) && !id.endsWith(".css") && !id.startsWith("vite/");
const entryName = (id) => id.replace(/\W+/g, "_").replace(/^_/, "");

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

function licences(root, inputs) {
  const folders = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const texts = [...folders].sort().map((folder) => licenceOf(join(root, folder)));
  return `${texts.join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}

export function libraries({ minify }) {
  const imported = new Set();
  const addresses = new Map();
  let root;

  return {
    name: "libraries",
    enforce: "pre",
    configResolved(config) {
      root = config.root;
    },
    resolveId(id) {
      if (!isLibrary(id)) return null;
      imported.add(id);
      return { id, external: true };
    },
    outputOptions: (options) => ({ ...options, paths: (id) => addresses.get(id) }),
    async renderStart() {
      const ids = [...imported].sort();
      const { outputFiles, metafile } = await build({
        absWorkingDir: root,
        entryPoints: ids.map((id) => ({ in: id, out: entryName(id) })),
        entryNames: "[name]-[hash]",
        outdir: "assets",
        bundle: true,
        splitting: true,
        format: "esm",
        target: "es2022",
        define: SWITCHES,
        legalComments: "none",
        metafile: true,
        write: false,
        minify,
      });
      for (const { path, contents } of outputFiles) {
        const fileName = relative(root, path);
        const id = ids.find((each) => fileName.startsWith(`assets/${entryName(each)}-`));
        if (id) addresses.set(id, `/${fileName}`);
        this.emitFile({ type: "asset", fileName, source: contents });
      }
      this.emitFile({ type: "asset", fileName: "licenses.txt", source: licences(root, Object.keys(metafile.inputs)) });
    },
  };
}
