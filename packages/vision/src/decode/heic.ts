// An iPhone's photos. sharp's build has no HEVC decoder, so they go to libheif, compiled to WebAssembly.
import { createRequire } from 'node:module';
import { once } from '@fewfold/core';
import { damaged } from '@fewfold/datasets';
import type { heif_image_handle as Handle, MainModule as Libheif } from 'libheif-js/libheif-wasm/libheif.js';
import { checkDimensions, type Samples } from './samples.js';

type Plane = { readonly width: number; readonly height: number; readonly stride: number; data: Uint8Array };

/** Only libheif's own functions are used. The package's classes would print their faults on standard output. */
const loadLibheif = once((): Libheif => createRequire(import.meta.url)('libheif-js/wasm-bundle'));

/** The primary image, upright: in this format the turn is part of the image, not a note about it. */
export function decodeHeic(bytes: Uint8Array): Samples {
  const heif = loadLibheif();
  const checked = <Result extends { code?: object; message?: unknown }>(result: Result): Result => {
    if (!result.code || result.code === heif.heif_error_code.heif_error_Ok) return result;
    throw damaged('heic', String(result.message).trim().split('\n')[0]);
  };
  const context = heif.heif_context_alloc();
  let handle: Handle | undefined;
  try {
    checked(heif.heif_context_read_from_memory(context, bytes));
    handle = checked(heif.heif_js_context_get_primary_image_handle(context)) as Handle;
    const width = heif.heif_image_handle_get_width(handle);
    const height = heif.heif_image_handle_get_height(handle);
    checkDimensions(width, height);
    const space = heif.heif_colorspace.heif_colorspace_RGB;
    const chroma = heif.heif_chroma.heif_chroma_interleaved_RGBA;
    const { image, channels } = checked(heif.heif_js_decode_image2(handle, space, chroma));
    const samples = withoutPadding(channels[0]);
    heif.heif_image_release(image);
    return samples;
  } finally {
    if (handle) heif.heif_image_handle_release(handle);
    heif.heif_context_free(context);
  }
}

function withoutPadding({ width, height, stride, data: from }: Plane): Samples {
  const row = 4 * width;
  const data = new Uint8Array(row * height);
  for (let y = 0; y < height; y++) data.set(from.subarray(y * stride, y * stride + row), y * row);
  return { width, height, channels: 4, data };
}
