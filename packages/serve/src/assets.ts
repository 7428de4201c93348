import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { Hono } from 'hono';
import { getMimeType } from 'hono/utils/mime';

/** What is served as it was written, and the compiled scripts. */
const FOLDERS = ['../page/', '../dist/page/'].map((path) => new URL(path, import.meta.url));

/** The page `home` at `/`, and its parts under `/page/`. They are read once, so no request names a file. */
export function pageRoutes(home: string): Hono {
  const routes = new Hono();
  for (const folder of FOLDERS) {
    for (const name of readdirSync(folder)) {
      if (name !== home && !/\.(css|js|svg)$/.test(name)) continue;
      const text = readFileSync(new URL(name, folder), 'utf8');
      const headers = {
        'content-type': getMimeType(name) as string,
        'content-security-policy': policyFor(text),
        'x-content-type-options': 'nosniff',
        'cache-control': 'no-cache',
      };
      routes.get(name === home ? '/' : `/page/${name}`, (c) => c.body(text, 200, headers));
    }
  }
  return routes;
}

/** Nothing from another site, no frame around it, and no way to make markup of a string. */
function policyFor(html: string): string {
  // A browser hashes a script after it has made its line ends alike.
  const inline = [...html.replaceAll('\r\n', '\n').matchAll(/<script>(.*?)<\/script>/gs)].map(
    ([, script]) => `'sha256-${createHash('sha256').update(script).digest('base64')}'`,
  );
  return [
    "default-src 'none'",
    ["script-src 'self'", ...inline].join(' '),
    "style-src 'self'",
    "img-src 'self' blob:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
}
