export const exitCodes = { done: 0, refused: 1, usage: 2, "needs-operator": 3, timeout: 4, interrupted: 130 };

/** Ends a command that has said all that it has to say, with a code that a script can read. */
export class Exit extends Error {
  constructor(readonly reason: keyof typeof exitCodes) {
    super(reason);
  }
}
