import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { expect } from "vitest";
import { folder } from "./places.ts";

const appears = (path) => expect.poll(() => existsSync(path), { timeout: 30_000 }).toBe(true);

/** A PATH on which a real program waits to be released, the first time that its arguments hold each of these texts. */
export function slowProgram(name, ...texts) {
  const bin = folder();
  const real = `'${execaSync("which", [name]).stdout}' "$@"`;
  const gates = texts.map((_, index) => join(bin, `${index}`));
  const waits = gates.map(
    (gate, index) => `case "$*" in *'${texts[index]}'*) if mkdir '${gate}' 2>/dev/null; then
      while [ -d '${gate}' ] && [ ! -e '${gate}/go' ]; do sleep 0.05 >/dev/null; done
      trap "touch '${gate}/done'" EXIT
    fi; esac`,
  );
  writeFileSync(join(bin, name), ["#!/bin/sh", ...waits, real].join("\n"), { mode: 0o755 });
  return {
    PATH: `${bin}:${process.env.PATH}`,
    stops: gates.map((gate) => ({
      reached: () => appears(gate),
      /** Resolves once the program has run. */
      release() {
        writeFileSync(join(gate, "go"), "");
        return appears(join(gate, "done"));
      },
    })),
  };
}
