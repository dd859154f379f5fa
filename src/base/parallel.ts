/** After a failure nothing new starts, and what runs is awaited, so that it can clear up after itself. */
export async function inParallel<T>(tasks: T[], width: number, run: (task: T) => Promise<unknown>): Promise<void> {
  const queue = [...tasks];
  const failures: unknown[] = [];
  async function work(): Promise<void> {
    for (let task = queue.shift(); task && failures.length === 0; task = queue.shift()) {
      await run(task).catch((error) => failures.push(error));
    }
  }
  await Promise.all(Array.from({ length: width }, work));
  if (failures.length > 0) throw failures[0];
}

export type Gate = <T>(run: () => Promise<T>) => Promise<T>;

/** For work that starts in many places: `width` run at once, and the others wait in order. */
export function createGate(width: number): Gate {
  const waiting: (() => void)[] = [];
  let free = width;
  return async (run) => {
    if (free > 0) free--;
    else await new Promise<void>((enter) => waiting.push(enter));
    try {
      return await run();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}
