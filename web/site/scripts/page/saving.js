// Saves files on the visitor's computer.

/** A PNG is this many times as large as its figure, so that it looks sharp. */
const PNG_SCALE = 2;
/** Browsers refuse a canvas with a much longer side, so the PNG of a very wide figure gets a smaller scale. */
const MAX_CANVAS_SIDE = 16_000;

/**
 * @param {string} name
 * @param {Blob} contents
 */
export function save(name, contents) {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(contents);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * @param {string} svg
 * @returns {Promise<Blob>}
 */
export async function asPng(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const scale = Math.min(PNG_SCALE, MAX_CANVAS_SIDE / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
