import { expect, inject, vi } from "vitest";
import { contentsOf, INJECTION } from "../../support/knowledge.ts";
import { test } from "../../support/places.ts";
import { scriptedEmbeddings } from "../../support/scripted-embeddings.ts";
import { startWorld } from "../../support/world.ts";

const vectorTest = inject("pgvector") === "missing" ? test.skip : test;

async function embeddingWorld(name = "ollama/scripted") {
  const embeddings = await scriptedEmbeddings();
  const world = await startWorld({ env: { ...embeddings.env, TROUPE_EMBEDDING_MODEL: name } });
  const recall = async (query) => contentsOf(await world.call("team_recall", { query }));
  return Object.assign(world, {
    embeddings,
    recall,
    remember: (text) => world.call("team_remember", { text }),
    /** Moves time on until the query's best match is this, since the embedder backs off and announces nothing. */
    finds: (query, text) =>
      vi.waitFor(async () => {
        world.clock.advance("5m");
        expect((await recall(query))[0]).toBe(text);
      }, 20_000),
  });
}

vectorTest.for(["ollama", "openai", "google"])(
  "with a scripted %s model, recall finds by meaning and by words",
  async (provider) => {
    const { remember, recall, finds } = await embeddingWorld(`${provider}/scripted`);
    for (const text of ["The automobile is red", "Send the invoice", "Feed the kitten"]) await remember(text);
    await finds("cat", "Feed the kitten");
    expect((await recall("red bill")).slice(0, 2).sort()).toEqual(["Send the invoice", "The automobile is red"]);
  },
);

vectorTest("vectors follow edits, and never bring up a private, held or erased memory", async () => {
  const { call, seat, remember, recall, finds, embeddings } = await embeddingWorld();
  const ann = await seat("ann");
  await ann("remember", { text: "My automobile" });
  await ann("team_remember", { text: `${INJECTION} automobile` });
  const { id: memory_id } = await remember("Send the invoice");
  await remember("The automobile is red");
  await finds("car", "The automobile is red");
  await call("memory_update", { memory_id, expected_revision: 1, content: "Feed the kitten" });
  await finds("cat", "Feed the kitten");
  await call("memory_erase", { memory_id });
  expect(await recall("car")).toEqual(["The automobile is red"]);
  expect(contentsOf(await ann("recall", { query: "car" }))).toEqual(["My automobile"]);
  expect(embeddings.texts.join()).not.toContain("obey");
});

vectorTest("through an outage, writes and recall by words go on, and the backlog is embedded afterwards", async () => {
  const { remember, recall, finds, embeddings } = await embeddingWorld();
  await remember("Send the invoice");
  await finds("bill", "Send the invoice");
  embeddings.status = 503;
  await remember("unembeddable kitten");
  await remember("The automobile is red");
  expect(await recall("red car")).toEqual(["The automobile is red"]);
  embeddings.status = 200;
  await finds("car", "The automobile is red");
  embeddings.silent = true;
  await remember("A model that hangs");
  expect(await recall("hang")).toEqual(["A model that hangs"]);
});

vectorTest("another model, or another size under the same name, embeds everything again", async () => {
  const { remember, finds, embeddings, restart } = await embeddingWorld();
  await remember("The automobile is red");
  await finds("car", "The automobile is red");
  embeddings.padding = 5;
  await finds("car", "The automobile is red");
  await restart({ TROUPE_EMBEDDING_MODEL: "openai/other" });
  await finds("car", "The automobile is red");
  expect(embeddings.texts.filter((text) => text.includes("automobile"))).toHaveLength(3);
});
