// How a project is set up and tested, going by the files at its top. Nothing is run.

import { unlessRefused } from "../../core/errors.ts";
import type { Folder } from "../../core/folder.ts";
import { oneOf } from "../../core/lists.ts";
import { parseJson } from "../../core/text.ts";

export interface Toolchain {
  name: string;
  setup: string | null;
  /** The files that setup reads, if it is known to read no others. */
  setupInputs?: string[] | undefined;
  check: string | null;
}

interface Project {
  has(file: string): boolean;
  /** Empty if there is no such file. */
  text(file: string): string;
}

/** The lock file of each package manager, with its command for installing exactly that. */
const NODE_LOCKS = [
  ["pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"],
  ["yarn.lock", "yarn", "yarn install --frozen-lockfile"],
  ["bun.lock", "bun", "bun install --frozen-lockfile"],
  ["package-lock.json", "npm", "npm ci"],
  ["npm-shrinkwrap.json", "npm", "npm ci"],
] as const;

/** With one of these scripts, installing runs the project's own code, which may read any file. */
const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"];

/** The usual script that installs git hooks, which only the user's own clone needs. */
const INSTALLS_HOOKS = /^husky( install)?( \|\| true)?$/;

function node({ has, text }: Project): Toolchain | undefined {
  if (!has("package.json")) return undefined;
  const manifest = Object(unlessRefused(() => parseJson(text("package.json"), "package.json")));
  const declared = oneOf(["pnpm", "yarn", "bun", "npm"], String(manifest.packageManager).split("@")[0] ?? "");
  const [lock, locked, install] =
    NODE_LOCKS.find(([file, manager]) => has(file) && (declared ?? manager) === manager) ?? [];
  const name = declared ?? locked ?? "npm";
  const needsPackages = ["dependencies", "devDependencies", "workspaces"].some(
    (key) => Object.keys(Object(manifest[key])).length > 0,
  );
  const isModernYarn = name === "yarn" && (has(".yarnrc.yml") || /^__metadata:/m.test(text("yarn.lock")));
  const unlocked = needsPackages ? `${name} install${name === "npm" ? " --no-package-lock" : ""}` : null;
  const scripts = Object(manifest.scripts);
  // npm init writes a test script that always fails.
  const script = ["test", "check", "build", "lint"].find(
    (key) => scripts[key] && !/no test specified/.test(scripts[key]),
  );
  const runsOwnCode =
    has("binding.gyp") ||
    manifest.workspaces !== undefined ||
    has("pnpm-workspace.yaml") ||
    /"(file|link|portal):/.test(text("package.json")) ||
    INSTALL_SCRIPTS.some((key) => scripts[key] && !INSTALLS_HOOKS.test(scripts[key]));
  const inputs = [
    "package.json",
    lock,
    ".npmrc",
    // Prisma's own install script generates a client from the project's schema.
    ...(text("package.json").includes("prisma") ? ["*.prisma"] : []),
    ...[".yarnrc", ".yarnrc.yml", ".yarn", "bunfig.toml", "patches"].filter(has),
  ];
  return {
    name,
    setupInputs: runsOwnCode || !(install ?? unlocked) ? undefined : inputs.filter((file) => file !== undefined),
    setup: isModernYarn && install ? "yarn install --immutable" : (install ?? unlocked),
    check: script ? (script === "test" && name !== "bun" ? `${name} test` : `${name} run ${script}`) : null,
  };
}

function python({ has, text }: Project): Toolchain | undefined {
  const requirements = [
    "requirements.txt",
    "requirements-dev.txt",
    "requirements-test.txt",
    "dev-requirements.txt",
    "test-requirements.txt",
  ].filter(has);
  const project = text("pyproject.toml") + text("setup.py") + text("setup.cfg");
  if (!project && requirements.length === 0) return undefined;
  const usesPytest =
    has("pytest.ini") ||
    has("conftest.py") ||
    /pytest/.test([project, text("tox.ini"), ...requirements.map(text)].join());
  const runner = usesPytest ? "pytest" : "unittest discover";
  if (has("uv.lock"))
    return { name: "uv", setup: "uv sync --frozen --all-extras", check: `uv run --no-sync python -m ${runner}` };
  const extras =
    text("pyproject.toml")
      .split(/^\[project\.optional-dependencies\]/m)[1]
      ?.split(/^\[/m)[0] ?? "";
  const extra = /^(tests?|testing) *=/m.exec(extras)?.[1] ?? /^(dev) *=/m.exec(extras)?.[1];
  const isPackage = has("setup.py") || /^\[(project|build-system)\]/m.test(project);
  const wanted = [
    ...requirements.map((file) => `-r ${file}`),
    isPackage && (extra ? `-e '.[${extra}]'` : "-e ."),
    usesPytest && "pytest",
  ].filter(Boolean);
  const install = wanted.length > 0 ? ` && .venv/bin/pip install ${wanted.join(" ")}` : "";
  return { name: "pip", setup: `python3 -m venv .venv${install}`, check: `.venv/bin/python -m ${runner}` };
}

function compiled({ has, text }: Project): (Toolchain | false)[] {
  const isGradle = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"].some(has);
  return [
    has("Cargo.toml") && {
      name: "cargo",
      setup: "cargo fetch",
      setupInputs: ["Cargo.toml", "Cargo.lock"],
      check: /^\[workspace\]/m.test(text("Cargo.toml")) ? "cargo test --workspace" : "cargo test",
    },
    has("go.mod") && {
      name: "Go",
      setup: "go mod download",
      setupInputs: ["go.mod", "go.sum", "go.work"],
      check: "go test ./...",
    },
    has("pom.xml") && { name: "Maven", setup: null, check: `${has("mvnw") ? "./mvnw" : "mvn"} -B test` },
    isGradle && { name: "Gradle", setup: null, check: `${has("gradlew") ? "./gradlew" : "gradle"} --no-daemon test` },
  ];
}

function make({ text }: Project): Toolchain | undefined {
  const rules = text("Makefile") || text("makefile") || text("GNUmakefile");
  const target = ["test", "check"].find((name) => new RegExp(`^${name} *:(?!=)`, "m").test(rules));
  return rules ? { name: "make", setup: null, check: target ? `make ${target}` : "make" } : undefined;
}

/** The likeliest first. A package.json beside another language's manifest is usually for tools, so it comes after. */
export function findToolchains(workspace: Folder): Toolchain[] {
  const names = new Set(workspace.list("."));
  const project: Project = {
    has: (file) => names.has(file),
    text: (file) => (names.has(file) && workspace.read(file, String)) || "",
  };
  const [ofNode, ofPython] = [node(project), python(project)];
  // A requirements file alone is as often for the docs.
  const isPythonFirst = !ofNode?.check || project.has("pyproject.toml") || project.has("setup.py");
  const found = [...compiled(project), ...(isPythonFirst ? [ofPython, ofNode] : [ofNode, ofPython]), make(project)];
  return found.filter((toolchain) => toolchain instanceof Object).sort((a, b) => Number(!a.check) - Number(!b.check));
}
