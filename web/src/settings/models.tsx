import { PlusIcon } from "lucide-react";
import { call } from "../api/client.ts";
import { usePages, useRead } from "../api/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { Input } from "../ui/fields.tsx";
import { backendNames, inWords, money } from "../ui/format.tsx";
import { Loaded, Paged, ROWS } from "../ui/loaded.tsx";
import { Section } from "../ui/page.tsx";
import { HowToAddKey } from "./how-to-add-key.tsx";

function Prices() {
  const list = usePages("price_list", {});
  const set = (
    <FormButton
      button={{ icon: PlusIcon, children: "Set a price" }}
      title="Set a price"
      description="In dollars for a million tokens. Earlier calls that had no price are charged at it too."
      submit="Save"
      onSubmit={({ text, number }) =>
        call("price_set", {
          model_id: text("model_id"),
          input: number("input") ?? 0,
          output: number("output") ?? 0,
          cache_read: number("cached"),
        })
      }
    >
      <Input label="Model" name="model_id" required placeholder="ollama/qwen3" />
      <div className="grid grid-cols-3 gap-3">
        {["input", "output", "cached"].map((name) => (
          <Input
            key={name}
            label={inWords(name)}
            name={name}
            type="number"
            min={0}
            step="any"
            required={name !== "cached"}
          />
        ))}
      </div>
    </FormButton>
  );
  return (
    <Section
      title="Prices"
      caption="The three vendors' list prices are built in. Any other model's cost is unknown until you set it."
      actions={set}
    >
      <Paged list={list} empty={null}>
        {({ model, input, output }) => (
          <li key={model} className="row justify-between">
            <span className="mr-auto font-medium">{model}</span>
            <span className="text-muted">
              {money(input)} in, {money(output)} out{" "}
            </span>
            <FormButton
              button={{ children: "Remove", "aria-label": `Remove the price of ${model}` }}
              title={`Remove the price of ${model}`}
              description="What has been charged at it stays."
              submit="Remove"
              look="danger"
              onSubmit={() => call("price_delete", { model_id: model })}
            />
          </li>
        )}
      </Paged>
    </Section>
  );
}

export function Models() {
  const row = (name: string, isThere: boolean, words: string, hint?: string) => (
    <li key={name} className="row !py-2.5">
      <span className="font-medium">{name}</span>
      <code className="meta mr-auto">{hint}</code>
      <Badge tone={isThere ? "good" : "plain"}>{isThere ? inWords(words) : `Not ${words}`}</Badge>
    </li>
  );
  return (
    <Loaded read={useRead("host_get", {})}>
      {({ model, choices, providers: vendors, codingAgents: agents }) => (
        <>
          {!model && choices.length === 0 && <HowToAddKey />}
          <Section
            title="Providers"
            caption={`Keys are read from the host's environment when it starts, and are never stored. ${model ? `The default model is ${model}.` : "There is no default model."} A team, a profile or a member can name its own.`}
          >
            <ul className={ROWS}>{vendors.map(({ name, setting, isSet }) => row(name, isSet, "set", setting))}</ul>
          </Section>
          <Section title="Coding CLIs" caption="Each uses its own login.">
            <ul className={ROWS}>
              {agents.map(({ name, isInstalled }) => row(backendNames[name], isInstalled, "installed"))}
            </ul>
          </Section>
          <Prices />
        </>
      )}
    </Loaded>
  );
}
