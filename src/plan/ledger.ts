import { KINDS } from "../model/items.ts";
import type { Account, Delivery, Draft, Outcome, Placed } from "../model/plan.ts";

/** Collects what becomes of each item. */
export interface Ledger extends Pick<Draft, "deliver" | "note" | "degrade" | "drop" | "locate" | "skip" | "merge"> {
  /** Skips an item whose name another holds. */
  displace(item: Placed, rival: Account["rival"], reason: string): void;
  accounts(items: Placed[]): Account[];
}

interface Entry {
  arrival?: "native" | "converted";
  deliveredAs?: string;
  losses?: string[];
  skipReason?: string;
  twin?: Placed;
  rival?: Account["rival"];
  file?: string;
  dropped: Set<string>;
  notes: Set<string>;
}

export function createLedger(agent: string): Ledger {
  const entries = new Map<Placed, Entry>();

  function entryOf(item: Placed): Entry {
    const entry = entries.get(item) ?? { notes: new Set(), dropped: new Set() };
    entries.set(item, entry);
    return entry;
  }

  function fateOf(item: Placed): Pick<Delivery, "outcome" | "deliveredAs" | "notes" | "losses"> {
    const { arrival, deliveredAs, losses = [], skipReason, twin, notes } = entryOf(item);
    if (twin) {
      const fate = fateOf(twin);
      return { ...fate, notes: [...fate.notes, `the same as \`${twin.name}\` of ${twin.package}, so it arrives once`] };
    }
    if (skipReason) return { outcome: "skipped", notes: [skipReason], losses: [skipReason] };
    if (!arrival) throw new Error(`The plan for ${agent} does not account for the ${item.kind} ${item.name}`);
    const outcome: Outcome = losses.length > 0 ? "degraded" : arrival;
    return { outcome, deliveredAs, notes: [...notes], losses };
  }

  function accountOf(item: Placed): Account {
    const { twin, rival } = entryOf(item);
    const { file, dropped } = twin ? accountOf(twin) : entryOf(item);
    const delivery = { agent, kind: item.kind, name: item.name, package: item.package, ...fateOf(item) };
    return {
      item,
      delivery,
      file,
      dropped: [...dropped].sort(),
      isTwin: !!twin,
      rival: twin ? accountOf(twin).rival : rival,
    };
  }

  return {
    deliver: (item, arrival, deliveredAs) => Object.assign(entryOf(item), { arrival, deliveredAs }),
    note: (item, note) => entryOf(item).notes.add(note),
    degrade: (item, reason) =>
      Object.assign(entryOf(item), { losses: [...(entryOf(item).losses ?? []), reason] }).notes.add(reason),
    skip: (item, skipReason) => Object.assign(entryOf(item), { skipReason }),
    merge: (item, twin) => Object.assign(entryOf(item), { twin }),
    drop(item, field, note) {
      entryOf(item).dropped.add(field);
      if (note) entryOf(item).notes.add(note);
    },
    locate: (item, file) => Object.assign(entryOf(item), { file }),
    displace: (item, rival, skipReason) => Object.assign(entryOf(item), { rival, skipReason }),
    accounts: (items) => items.toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind)).map(accountOf),
  };
}
