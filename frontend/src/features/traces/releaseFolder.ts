/** What a chosen folder stands for. The rules are those of the command, in traces/discovery.py. */

type Chosen = Pick<File, "name" | "webkitRelativePath">;

const RECORDS = /^[^.].*\.(?:jsonl?|ndjson)(?:\.gz)?$/i;
const COLUMNAR = /\.(?:parquet|arrow)$/i;
const PACKED = /\.(?:zip|tar|tgz|tar\.gz|7z|rar)$/i;
const BOOKKEEPING = /^(?:state|dataset_(?:infos?|dict))\.json$/;
const IN_RELEASE = /\/(?:data\/[^/]+|[^/]+\/test\.json)$/;
const PARTIAL = /\.(?:part|partial|crdownload|download|incomplete|aria2)$/i;

export const pathIn = (file: Chosen): string => file.webkitRelativePath.replace(/^[^/]+\//, "");

function ownFiles<One extends Chosen>(folder: One[]): One[] {
  const data = folder.filter((file) => /^data\/[^/]+$/.test(pathIn(file)));
  const holdsRecords = data.some(({ name }) => RECORDS.test(name) || isUnfinished(name));
  return holdsRecords ? data : folder.filter((file) => !pathIn(file).includes("/"));
}

function isUnfinished(name: string): boolean {
  const stem = name.replace(PARTIAL, "");
  return stem !== name && (RECORDS.test(stem) || COLUMNAR.test(stem) || !stem.includes("."));
}

/** The record files in its `data` folder, or else its own. */
export function recordsIn<One extends Chosen>(folder: One[]): One[] {
  const columnar = folder.some(({ name }) => COLUMNAR.test(name));
  return ownFiles(folder)
    .filter(({ name }) => RECORDS.test(name) && !(columnar && BOOKKEEPING.test(name)))
    .sort((one, other) => (one.name < other.name ? -1 : 1));
}

export const hasPictures = (folder: Chosen[]): boolean =>
  folder.some(({ webkitRelativePath: path }) => /\/test\.json$|\.tar\.zst$|^[^/]+\/images\//i.test(path));

/** Why it cannot be imported, said before anything is uploaded. */
export function folderFault(folder: Chosen[]): string | null {
  const cached = folder.filter((file) => /^\.cache\/huggingface\/.*\.incomplete$/.test(pathIn(file)));
  const unfinished = ownFiles(folder).find(({ name }) => isUnfinished(name)) ?? cached[0];
  if (unfinished)
    return `${pathIn(unfinished)} is an unfinished download. Let it finish, or delete it and start again.`;
  const isCube = folder.some((file) => /^[^/]+\/test\.json$/.test(pathIn(file)));
  if (!folder.length || isCube || recordsIn(folder).length) return null;
  const named = (test: (name: string) => boolean): string[] =>
    folder.map(pathIn).filter((path) => !/(?:^|\/)\./.test(path) && test(path.replace(/.*\//, "")));
  const records = named((name) => RECORDS.test(name) && !BOOKKEEPING.test(name));
  const inner =
    records.find((path) => IN_RELEASE.test(path))?.replace(IN_RELEASE, "") ??
    records[0]?.replace(/\/[^/]+$/, "");
  if (inner) {
    return `That folder contains no record file itself, but its folder ${inner} does. Choose that folder.`;
  }
  const [columnar] = named((name) => COLUMNAR.test(name));
  if (columnar)
    return `${columnar} is ${/arrow$/i.test(columnar) ? "an Arrow" : "a Parquet"} file. Write its records as JSON Lines, and choose that file.`;
  const [packed] = named((name) => PACKED.test(name));
  return `That folder contains no .json or .jsonl file.${packed ? ` Unpack ${packed} first.` : ""}`;
}
