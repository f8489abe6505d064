import { expect, test } from "vitest";
import { Folder } from "../../../src/core/folder.ts";
import { readSettings } from "../../../src/core/settings.ts";
import { findToolchains } from "../../../src/domain/casting/toolchains.ts";
import { folder } from "../../support/places.ts";

const manifest = (more) => ({
  "package.json": JSON.stringify({ scripts: { test: "vitest" }, devDependencies: { vitest: "3" }, ...more }),
});
const VENV = "python3 -m venv .venv && .venv/bin/pip install";

test.each([
  [{ ...manifest(), "package-lock.json": "" }, "npm ci", "npm test"],
  [manifest(), "npm install --no-package-lock", "npm test"],
  [{ "package.json": '\ufeff{"scripts": {"test": "node --test"}}\r\n' }, null, "npm test"],
  [{ "package.json": '{"scripts": {"test": "echo no test specified && exit 1"}}' }, null, null],
  [{ "package.json": "not JSON" }, null, null],
  [{ ...manifest(), "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile", "pnpm test"],
  [{ ...manifest(), "yarn.lock": "# v1" }, "yarn install --frozen-lockfile", "yarn test"],
  [{ ...manifest(), "yarn.lock": "__metadata:\n" }, "yarn install --immutable", "yarn test"],
  [{ ...manifest({ packageManager: "npm@11" }), "yarn.lock": "", "package-lock.json": "" }, "npm ci", "npm test"],
  [
    { "pyproject.toml": "[tool.pytest]", "uv.lock": "" },
    "uv sync --frozen --all-extras",
    "uv run --no-sync python -m pytest",
  ],
  [{ "requirements.txt": "flask" }, `${VENV} -r requirements.txt`, ".venv/bin/python -m unittest discover"],
  [
    { "pyproject.toml": '[project]\n[project.optional-dependencies]\ntests = ["pytest"]' },
    `${VENV} -e '.[tests]' pytest`,
    ".venv/bin/python -m pytest",
  ],
  [{ "Cargo.toml": "[workspace]", ...manifest() }, "cargo fetch", "cargo test --workspace"],
  [{ "go.mod": "module x", Makefile: "test:" }, "go mod download", "go test ./..."],
  [{ "pom.xml": "", mvnw: "" }, null, "./mvnw -B test"],
  [{ "build.gradle.kts": "" }, null, "gradle --no-daemon test"],
  [{ Makefile: "test := x\ncheck: all\n" }, null, "make check"],
])("%j is set up with %s, and checked with %s", (files, setup, check) => {
  const [first] = findToolchains(new Folder(folder(files), readSettings({ HOME: folder() }).limits));
  expect(first).toMatchObject({ setup, check });
});

test.each([
  [{ ...manifest(), "package-lock.json": "" }, ["package.json", "package-lock.json", ".npmrc"]],
  [{ ...manifest({ scripts: { prepare: "husky" } }), "patches/a.patch": "" }, ["package.json", ".npmrc", "patches"]],
  [manifest({ scripts: { prepare: "tsc" } }), undefined],
  [manifest({ workspaces: ["packages/*"] }), undefined],
  [manifest({ dependencies: { tools: "file:./tools" } }), undefined],
  [{ "go.mod": "module x" }, ["go.mod", "go.sum", "go.work"]],
  [{ "requirements.txt": "flask" }, undefined],
])("setup's inputs in %j are %j", (files, inputs) => {
  const [first] = findToolchains(new Folder(folder(files), readSettings({ HOME: folder() }).limits));
  expect(first.setupInputs).toEqual(inputs);
});
