/** A second Ctrl-C stops at once, unless it comes so soon that it is the first one again, passed on by npm. */
const ECHO_MS = 1000;

/** Runs `work` with a signal that Ctrl-C and SIGTERM abort. */
export async function untilInterrupted<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  let first = Infinity;
  const interrupt = (): void => {
    if (performance.now() - first > ECHO_MS) process.exit(1);
    first = Math.min(first, performance.now());
    controller.abort();
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  try {
    return await work(controller.signal);
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}
