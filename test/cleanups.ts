/** What to undo after the present file's tests, last first. A hook here would serve only the first file of a worker. */
export const cleanups: (() => unknown)[] = [];
