declare const holds: unique symbol;

/** JSON kept in a text column, which both engines store alike. */
export type Json<T> = string & { readonly [holds]: T };

export const pack = <T>(value: T) => JSON.stringify(value) as Json<T>;
export const unpack = <T>(json: Json<T>): T => JSON.parse(json);

/** Leaves `undefined` alone, which an update reads as "no change". */
export const packChange = <T>(value: T | undefined) => (value === undefined ? undefined : pack(value));

export type Flag = 0 | 1;

export const flag = (value: boolean): Flag => (value ? 1 : 0);
export const flagChange = (value: boolean | undefined) => (value === undefined ? undefined : flag(value));
