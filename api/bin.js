#!/usr/bin/env node
import { fileURLToPath } from 'node:url';
import { main } from '@fewfold/cli';

await main(process.argv.slice(2), fileURLToPath(new URL('../adapters.json', import.meta.url)));
