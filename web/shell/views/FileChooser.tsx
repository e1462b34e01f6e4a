import { FolderUp, Upload } from "lucide-preact";
import { useRef } from "preact/hooks";
import { chosenFiles } from "../dropping";

interface Props {
  label: string;
  quiet?: boolean;
  isFolder?: boolean;
  onFiles(files: File[]): void;
}

export function FileChooser({ label, quiet, isFolder = false, onFiles }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const take = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    onFiles(chosenFiles(currentTarget));
    // Otherwise choosing the same file again is no change.
    currentTarget.value = "";
  };
  return (
    <>
      <button type="button" class={quiet ? "quiet" : undefined} onClick={() => input.current?.click()}>
        {isFolder ? <FolderUp /> : <Upload />} {label}
      </button>
      <input type="file" multiple hidden {...{ webkitdirectory: isFolder }} ref={input} onChange={take} />
    </>
  );
}
