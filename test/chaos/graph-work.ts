/** Every poll reads each open pull request, so a person closes all but this many. */
const OPEN_PULLS = 2;

/** The jobs that run graphs one after another. With a forge, two in three are published. The others are left to be landed. */
export function graphWork(foreman, forge, told) {
  const unpublished = new Set();
  const open = [];
  let serial = 0;
  let isPublishing = false;

  const all = async () => (await foreman.surely("graph_list", { limit: 500 })).items;
  const running = async () =>
    (await all()).filter(({ status }) => !["draft", "completed", "cancelled"].includes(status));

  async function start() {
    if ((await running()).length > 0) return;
    // Each graph has files of its own, so that it still has work to do after another has landed.
    const name = `graph${++serial}`;
    const node = (key, after) => ({
      key,
      after,
      subject: `Write ${name}_${key}.txt`,
      mutates: true,
      check: `test -f ${name}_${key}.txt`,
    });
    if (forge && serial % 3 !== 0) unpublished.add(name);
    const tasks = [node("a"), node("b"), node("c", ["a", "b"])];
    const { value } = await foreman.once("graph_create", { name, tasks });
    if (value && (await foreman.once("graph_start", { graph_id: value.id })).value) told.graphs.push(value.id);
  }

  /** Two clients ask at once for each graph that is due. Returns how many were due. */
  async function publish() {
    const due = isPublishing
      ? (await all()).filter(({ name, status }) => status === "completed" && unpublished.has(name))
      : [];
    for (const { id, name } of due) {
      const answers = await Promise.all([1, 2].map(() => foreman.once("graph_publish", { graph_id: id })));
      for (const { number, head } of answers.flatMap(({ value }) => value?.pullRequest ?? [])) {
        told.publishes.push({ id, number, head });
        if (unpublished.delete(name)) open.push(number);
      }
    }
    return due.length;
  }

  async function closeOldPulls() {
    while (open.length > OPEN_PULLS) await forge.close(open.shift());
  }

  return {
    start,
    running,
    publish,
    closeOldPulls,
    /** Nothing is published before this. A short run may complete only one graph, and its publishing must meet a kill. */
    beginPublishing() {
      isPublishing = true;
    },
    /** Whether approving this item of the inbox would land a graph that is meant for the forge. */
    awaitsPublishing: ({ kind, topic }) => kind === "review" && unpublished.has(topic),
  };
}
