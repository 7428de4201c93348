import { expect, it } from 'vitest';
import { listImages } from './list-images.js';
import { open, writeFolder } from './testing.js';

it('counts the images whose type is not read, and takes a photo once where its HEIC was converted', async () => {
  const files = {
    'a/1.HEIC': 'heic',
    'a/1.jpg': 'jpeg',
    'b/2.heic': 'only',
    'b/3.dcm': '',
    'b/4.DCM': '',
    'c/5.nii.gz': '',
  };
  const root = writeFolder(files);
  const { contents, warnings } = await open(root);
  expect(contents).toEqual({ unsplit: ['a: jpeg', 'b: only'] });
  expect(warnings).toEqual([
    expect.stringContaining('beside them: a/1.HEIC'),
    expect.stringContaining('2 .dcm, 1 .nii'),
  ]);
  const heard = [];
  expect(await listImages([root], (message) => heard.push(message))).toHaveLength(2);
  expect(heard).toEqual(warnings);
});

it.each([
  ['a/1.jxl', 'holds images whose type is not read: 1 .jxl'],
  ['cache-test.pkl', /python -m fewfold_export convert \S+my\\ data --out converted$/],
  ['data/train.arrow', 'holds only packed data (train.arrow)'],
])('a folder with only %s is not said to hold no images', async (name, message) => {
  const root = writeFolder({ [name]: '' });
  await expect(open(root)).rejects.toThrow(message);
  await expect(listImages([root])).rejects.toThrow(message);
});
