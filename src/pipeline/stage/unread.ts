import type { AnyAgent } from "../../model/agent/agent.ts";
import { editionFor, type Unread } from "../../model/package/content.ts";
import type { Stage } from "./generation.ts";

export type UnreadRow = Unread & { agent: string; package: string };

/** What looks like an item in the selected packages, and is none for these agents. */
export function unreadOf({ inventory }: Stage, agents: AnyAgent[]): UnreadRow[] {
  return agents.flatMap(({ id, format }) =>
    inventory.packages.flatMap(({ module, content }) =>
      editionFor(content, format)
        .unread()
        .map((unread) => ({ agent: id, package: module, ...unread })),
    ),
  );
}
