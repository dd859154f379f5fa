// What the library's pages have in common.
import { Link } from "@tanstack/react-router";
import { useApi } from "../api/queries.ts";
import { folderName } from "../format.ts";
import { Empty } from "../ui/feedback.tsx";
import { Icon } from "../ui/icon.tsx";

export function ProjectLinks({ folders }: { folders: string[] }) {
  const machine = useApi("GET /settings").data?.machine.id;
  return (
    <span className="flex flex-wrap gap-x-4 gap-y-1">
      {folders.map((folder) => (
        <Link
          key={folder}
          to="/machines/{-$machine}"
          params={{ machine }}
          search={{ q: folder }}
          title={folder}
          className="link flex items-center gap-1.5"
        >
          <Icon name="folder" className="size-3.5 text-muted" />
          {folderName(folder)}
        </Link>
      ))}
    </span>
  );
}

export function NotInLibrary({ noun }: { noun: string }) {
  return (
    <Empty icon="search" title={`This ${noun} is not in the library`}>
      It was removed, or the link is wrong.
    </Empty>
  );
}
