import { providerKeys } from "../../../src/core/vocabulary.ts";
import { Code } from "../ui/markdown.tsx";

/** The one thing that the web app cannot do, since the host reads keys from its environment and stores none. */
export const HowToAddKey = () => (
  <section aria-label="Adding a key" className="grid grid-cols-1 gap-2 rounded-md border border-warn/30 bg-warn/5 p-4">
    <h2 className="font-semibold">The host has no model yet</h2>
    <p>
      Stop it, and start it again with a provider's key in its environment. This page then lists that provider's models.
    </p>
    <Code>{`export ${providerKeys.anthropic[0]}=your-key   # or ${providerKeys.openai[0]}, or ${providerKeys.google[0]}\ntroupe serve`}</Code>
    <p className="text-muted">
      If it runs as a service, run <code className="text-xs">troupe service install</code> in that shell instead. Claude
      Code and Codex use their own logins, and Ollama needs no key.
    </p>
  </section>
);
