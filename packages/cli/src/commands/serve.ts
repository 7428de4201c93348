import type { ServeOptions, Server } from '@fewfold/app';
import { command, integer, PLUGIN, type Subcommand } from '../command.js';
import { count, type Lines } from '../terminal/text.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export function serveCommand(): Subcommand {
  return command('serve', 'put a bundle behind HTTP, with a page to try it on')
    .hides('config', 'seed', 'fit-seed', 'cache-dir')
    .with(addressFlags)
    .requiredOption('--bundle <file>', 'the classifier')
    .option('--edit', 'let the page correct answers and change classes, and save them to the bundle')
    .option(...PLUGIN)
    .runs((api, options: ServeOptions) => api.serve(options).then(closedOnSignal), serverLines);
}

export function addressFlags(command: Subcommand): Subcommand {
  return command
    .option('--port <n>', 'the port, or 0 for any free one (default: 8080)', integer)
    .option('--host <address>', 'the address to listen on, or 0.0.0.0 for all (default: 127.0.0.1)');
}

/** The first signal closes the server, and the process then ends by itself. A second ends it at once. */
export function closedOnSignal<T extends Pick<Server, 'close'>>(server: T): T {
  const stop = (): Promise<void> => {
    for (const signal of SIGNALS) process.off(signal, stop);
    return server.close();
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  return server;
}

function serverLines({ url, editUrl, classes }: Server, { bundle }: ServeOptions): Lines {
  return [
    `Serving ${bundle}, with ${count(classes.length, 'class', 'classes')}, at ${url}`,
    editUrl && `To edit it, open ${editUrl}`,
    `Try: curl --data-binary @photo.jpg ${url}/classify`,
  ];
}
