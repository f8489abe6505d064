/** In CI every outside program is installed, so a skipped test means that something is wrong. */
export default class NoSkips {
  onTestRunEnd(modules) {
    const count = (state) => modules.flatMap((module) => [...module.children.allTests(state)]).length;
    console.log(`${count("passed")} passed, ${count("failed")} failed, ${count("skipped")} skipped`);
    if (process.env.CI && count("skipped") > 0) {
      console.error("A skipped test fails the run in CI.");
      process.exitCode = 1;
    }
  }
}
