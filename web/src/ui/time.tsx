import { age, dateTime } from "../format.ts";
import { createStore, useStore } from "../store.ts";

const now = createStore(Date.now());
setInterval(() => now.set(Date.now()), 30_000);

export function Age({ of }: { of: string }) {
  return (
    <time dateTime={of} title={dateTime(of)} className="whitespace-nowrap">
      {age(of, useStore(now))}
    </time>
  );
}
