// A form holds only what its user has edited. Every other field follows what is saved, as that changes. So a save sends nothing
// that was not touched, and two people conflict only where both have edited the same field.

/** By field, which is named after the operation's argument. A checkbox that is on is "on". */
export type Fields = Record<string, string>;

export interface Edit {
  label: string;
  /** For a list or a checkbox, the words for each value. */
  choices?: Record<string, string> | undefined;
  /** What was saved when the editing began. */
  from: string;
  to: string;
}
export type Edits = Record<string, Edit>;

export const withoutEdit = (edits: Edits, name: string): Edits =>
  Object.fromEntries(Object.entries(edits).filter(([other]) => other !== name));

/** A field that is put back to what is saved is no longer edited. */
export const withEdit = (edits: Edits, name: string, edit: Edit): Edits =>
  edit.to === edit.from
    ? withoutEdit(edits, name)
    : { ...edits, [name]: { ...edit, from: edits[name]?.from ?? edit.from } };

/** What is left to save once `sent` has been. Whatever was typed meanwhile now starts from that. */
export const afterSaving = (edits: Edits, sent: Edits): Edits =>
  Object.fromEntries(
    Object.entries(edits)
      .filter(([name, { to }]) => to !== sent[name]?.to)
      .map(([name, edit]) => [name, { ...edit, from: sent[name]?.to ?? edit.from }]),
  );

export interface Conflict extends Pick<Edit, "label" | "choices"> {
  name: string;
  theirs: string;
  yours: string;
}

export const conflictsIn = (edits: Edits, saved: Fields): Conflict[] =>
  Object.entries(edits).flatMap(([name, { label, choices, from, to }]) => {
    const theirs = saved[name];
    return theirs === undefined || theirs === from || theirs === to ? [] : { name, label, choices, theirs, yours: to };
  });

export const checked = (isOn: boolean | undefined) => (isOn ? "on" : "");
