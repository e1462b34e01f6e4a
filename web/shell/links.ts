/**
 * A guess at the engine that a link is for, so that only its module need be fetched to read the link.
 * What a link really holds, and what is wrong with it, is for that module to say.
 */
export async function likelyEngine(link: string) {
  try {
    const base64 = link
      .slice(link.indexOf("/") + 1)
      .replaceAll("-", "+")
      .replaceAll("_", "/");
    const deflated = new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]);
    const { value } = await deflated.stream().pipeThrough(new DecompressionStream("deflate")).getReader().read();
    return /^\{"engine":"(\w+)"/.exec(new TextDecoder().decode(value?.subarray(0, 64)))?.[1];
  } catch {
    return undefined;
  }
}

/** Without the punctuation that the sentence around it has left at its end. */
export function bareLink(fragment: string) {
  return /^(#v\d+\/[\w-]+)(?:[.,;:!?'")\]>*]|%[0-9A-F]{2})+$/i.exec(fragment)?.[1] ?? fragment;
}
