import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

export const version: string = require("../../package.json").version;

/** The compiled file of a module that runs as a thread or process of its own. */
export const builtFile = (path: string) => require.resolve(`#built/${path}`);
