import { ImageDown, Maximize2 } from "lucide-preact";
import type { RefObject } from "preact";
import { download } from "../../shell/download";
import { standalone } from "./standalone";

/** The attributes of a button that is an icon alone. */
export function tool(label: string) {
  return { type: "button" as const, class: "quiet icon", title: label, "aria-label": label };
}

interface Props {
  /** Holds the graph. */
  viewer: RefObject<HTMLElement | null>;
  fileName: string;
  notify(message: string): void;
}

export function PictureTools({ viewer, fileName, notify }: Props) {
  const save = () => {
    const picture = viewer.current?.querySelector<SVGSVGElement>(".graph > svg");
    if (picture) download(fileName, standalone(picture));
    else notify("There is no graph to download.");
  };
  const toggleFullScreen = () =>
    (document.fullscreenElement ? document.exitFullscreen() : viewer.current?.requestFullscreen())?.catch(() =>
      notify("The browser did not allow the full screen."),
    );
  return (
    <>
      <button {...tool("Download as SVG")} onClick={save}>
        <ImageDown />
      </button>
      {document.fullscreenEnabled && (
        <button {...tool("Full screen")} onClick={toggleFullScreen}>
          <Maximize2 />
        </button>
      )}
    </>
  );
}
