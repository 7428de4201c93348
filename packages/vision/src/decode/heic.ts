// An iPhone's photos. sharp's build has no HEVC decoder, so they go to libheif, compiled to WebAssembly.
import { createRequire } from 'node:module';
import { once } from '@fewfold/core';
import { damaged } from '@fewfold/datasets';
import { checkDimensions, type Samples } from './samples.js';

type Failable<Result> = Result & { readonly code?: object; readonly message?: string };
type Plane = { readonly width: number; readonly height: number; readonly stride: number; data: Uint8Array };

/** libheif's own functions. The package's classes would print their faults on standard output. */
interface Libheif {
  readonly heif_error_Ok: object;
  readonly heif_colorspace_RGB: object;
  readonly heif_chroma_interleaved_RGBA: object;
  heif_context_alloc(): object;
  heif_context_free(context: object): void;
  heif_context_read_from_memory(context: object, bytes: Uint8Array): Failable<object>;
  heif_js_context_get_primary_image_handle(context: object): Failable<object>;
  heif_image_handle_get_width(handle: object): number;
  heif_image_handle_get_height(handle: object): number;
  heif_image_handle_release(handle: object): void;
  heif_js_decode_image2(
    handle: object,
    space: object,
    chroma: object,
  ): Failable<{ image: object; channels: Plane[] }>;
  heif_image_release(image: object): void;
}

const loadLibheif = once((): Libheif => createRequire(import.meta.url)('libheif-js/wasm-bundle'));

/** The primary image, upright: in this format the turn is part of the image, not a note about it. */
export function decodeHeic(bytes: Uint8Array): Samples {
  const heif = loadLibheif();
  const checked = <Result>(result: Failable<Result>): Result => {
    if (!result.code || result.code === heif.heif_error_Ok) return result;
    throw damaged('heic', String(result.message).trim().split('\n')[0]);
  };
  const context = heif.heif_context_alloc();
  let handle: object | undefined;
  try {
    checked(heif.heif_context_read_from_memory(context, bytes));
    handle = checked(heif.heif_js_context_get_primary_image_handle(context));
    checkDimensions(heif.heif_image_handle_get_width(handle), heif.heif_image_handle_get_height(handle));
    const { image, channels } = checked(
      heif.heif_js_decode_image2(handle, heif.heif_colorspace_RGB, heif.heif_chroma_interleaved_RGBA),
    );
    const samples = withoutPadding(channels[0]);
    heif.heif_image_release(image);
    return samples;
  } finally {
    if (handle) heif.heif_image_handle_release(handle);
    heif.heif_context_free(context);
  }
}

function withoutPadding({ width, height, stride, data: from }: Plane): Samples {
  const data = new Uint8Array(4 * width * height);
  for (let y = 0; y < height; y++) data.set(from.subarray(y * stride, y * stride + 4 * width), 4 * width * y);
  return { width, height, channels: 4, data };
}
