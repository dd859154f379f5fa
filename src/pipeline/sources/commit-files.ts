import type { Listing } from "./listing.ts";
import type { Visitor } from "./tarball.ts";

/** One commit's files, from an archive or a clone. The store builds trees from nothing else. */
export interface CommitFiles {
  label: string;
  /**
   * Lists the whole commit, and gives the visitor at least the files below `folders`: each once, and none below a
   * link. Only a visitor is told true sizes. `begin` is called anew whenever a broken download starts over.
   */
  list(folders?: string[], begin?: () => Visitor): Promise<Listing>;
  /** Gives the visitor at least these files of the listing. */
  read(paths: string[], visit: Visitor): Promise<void>;
}
