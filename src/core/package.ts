import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);

export const version: string = require("../../package.json").version;

/** The compiled file of a module that runs as a thread or process of its own. */
export const builtFile = (path: string) => require.resolve(`#built/${path}`);

/** A file or folder that ships in the package. */
export const shippedPath = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
