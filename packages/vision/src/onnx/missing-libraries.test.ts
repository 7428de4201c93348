import { expect, it } from 'vitest';
import { adviceOnLoading } from './missing-libraries.js';

it.each([
  ['linux', "/lib64/libm.so.6: version `GLIBC_2.27' not found", 'glibc 2.28'],
  ['linux', 'Error loading shared library ld-linux-x86-64.so.2: No such file or directory', 'Alpine'],
  ['darwin', 'dlopen(onnxruntime_binding.node, 0x0001): Symbol not found', 'macOS 14'],
  ['darwin', "Cannot find module '../bin/napi-v6/darwin/x64/onnxruntime_binding.node'", 'Apple silicon'],
  ['win32', 'The specified module could not be found.', 'Visual C++'],
  ['win32', "Cannot find module 'onnxruntime-node'", 'npm install'],
])('on %s, "%s" is answered with its usual cause', (platform, failure, advice) => {
  expect(adviceOnLoading(failure, platform)).toContain(advice);
});
