// Writes the bundle of libraries, and their licences, to the folder that is given.
import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const outdir = process.argv[2];
const banner = "/* Built by infra/console. The libraries and their licences are in licences.txt. */";
buildSync({ entryPoints: ["vendor.js"], outdir, bundle: true, minify: true, format: "esm", banner: { js: banner, css: banner } });

const { dependencies } = JSON.parse(readFileSync("package.json"));
const licences = Object.entries(dependencies).map(
  ([name, version]) => `===== ${name} ${version} =====\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8").trim()}\n`,
);
writeFileSync(`${outdir}/licences.txt`, licences.join("\n").replaceAll("\r", ""));
