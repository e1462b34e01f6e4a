// Files that are dropped or chosen, with folders among them. A file from a folder is named by its path.

/** Deeper files belong to no document and to no student's answer, and a folder may hold a link to itself. */
const MOST_DEPTH = 7;

/** Has to be called during the event: after it, the browser forgets what was dropped. */
export async function droppedFiles({ items }: DataTransfer) {
  const files = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry, "", 0) : (item.getAsFile() ?? []);
  });
  return (await Promise.all(files)).flat();
}

export function chosenFiles({ files }: HTMLInputElement) {
  return [...(files ?? [])].map((file) => (file.webkitRelativePath ? new File([file], file.webkitRelativePath) : file));
}

async function filesIn(entry: FileSystemEntry, folder: string, depth: number): Promise<File[]> {
  const path = folder + entry.name;
  if (depth > MOST_DEPTH || entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [new File([file], path)];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  // The reader gives a few entries at a time, and then none.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) break;
    files.push(...(await Promise.all(entries.map((inner) => filesIn(inner, `${path}/`, depth + 1)))).flat());
  }
  // A student who has handed in nothing still gets a row.
  return files.length === 0 && depth === 1 ? [new File([], `${path}/`)] : files;
}
