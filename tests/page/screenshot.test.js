import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { useYard } from '../support/yard.js';

const SPOT =
  '<div id=x onclick="log(1)" style="position:absolute;left:300px;top:1500px;width:60px;height:40px;background:red"></div>';

/** The picture's size, and the middle of its red part, as the browser decodes it. */
async function inspect(yard, file) {
  const code = `async () => {
    const image = await createImageBitmap(await (await fetch('data:;base64,${fs.readFileSync(file, 'base64')}')).blob());
    const { width, height } = image;
    const context = new OffscreenCanvas(width, height).getContext('2d');
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, width, height);
    let x = 0, y = 0, red = 0;
    for (let i = 0; i < width * height; i++) if (data[i * 4] > 200 && data[i * 4 + 1] < 80) { x += i % width; y += i / width | 0; red++ }
    return { width, height, x: x / red, y: y / red, share: red / width / height };
  }`;
  return (await yard.must('eval', { code })).value;
}

function picturesAndClicksAgree(yard) {
  test('a point in a picture of the viewport is the point for the mouse', async () => {
    await yard.open(`${SPOT}<p style="height:4000px">`);
    await yard.must('scrollintoview', { target: '#x' });
    const { files, value } = await yard.must('screenshot');
    const { x, y, width, height } = await inspect(yard, files[0]);
    expect(value).toMatchObject({ width, height, scale: 1 });
    await yard.must('mouse click', { x, y });
    expect(await yard.site.logged()).toEqual([1]);
  });

  test('an element in a scrolled frame of another site is pictured, and clicked', async () => {
    yard.site.route('/frame', SPOT);
    await yard.open('<p style="height:2000px"></p><iframe src="OTHER_SITE/frame" width=500 height=300></iframe>');
    const { files, text } = await yard.must('screenshot', { target: '#x' });
    expect(text).not.toContain('may be blank');
    const picture = await inspect(yard, files[0]);
    expect(picture).toMatchObject({ width: 60, height: 40 });
    expect(picture.share).toBeGreaterThan(0.9);
    await yard.must('click', { target: '#x' });
    expect(await yard.site.logged()).toEqual([1]);
  });
}

describe('at the usual zoom', () => {
  const yard = useYard();
  picturesAndClicksAgree(yard);

  test.each([
    ['a frame of another site', 'OTHER_SITE/red'],
    ['a nested frame', 'OTHER_SITE/holder'],
  ])('%s that has only just come into view is in the picture', async (_, address) => {
    yard.site.route('/red', '<body style="background:red">');
    yard.site.route(
      '/holder',
      `<body style="margin:0"><iframe src="THIS_SITE/red" width=640 height=400 frameborder=0></iframe>`,
    );
    // Whether it has drawn by itself is a race, so one picture proves little.
    for (let round = 0; round < 5; round++) {
      await yard.open(
        `<p style="height:2000px"></p><iframe src="${address}" width=640 height=400 scrolling=no></iframe>`,
      );
      await yard.must('eval', { code: 'scrollTo(0, 9999)' });
      expect((await inspect(yard, (await yard.must('screenshot')).files[0])).share).toBe(0.25);
    }
  });

  test('a picture beyond the viewport tells of the frames that the browser may leave blank', async () => {
    yard.site.route('/red', '<body style="background:red">');
    await yard.open(`<p id=tall style="height:2000px"></p><iframe src="/red"></iframe>
      <iframe src="OTHER_SITE/red"></iframe><iframe src="OTHER_SITE/red" width=1 height=1></iframe>`);
    expect((await yard.must('screenshot', { full: true })).text).toContain('! 1 frame of another origin may be blank');
    expect((await yard.must('screenshot', { target: '#tall' })).text).not.toContain('may be blank');
    expect((await yard.must('screenshot')).text).not.toContain('may be blank');
  });

  test('labels are where their controls are after the scroll to an element', async () => {
    await yard.open(`<div style="height:300px;overflow:auto"><p style="height:2000px"></p>
      <div id=card style="padding:40px"><button>Buy</button></div></div>`);
    const { files } = await yard.must('screenshot', { target: '#card', annotate: true });
    expect(await inspect(yard, files[0])).toMatchObject({ x: expect.closeTo(55, -2), y: expect.closeTo(45, -2) });
  });

  test('a long page is saved whole, and the model gets a copy of at most 2,000 px with its scale', async () => {
    await yard.open(`<body style="margin:0;height:5000px">${SPOT}`);
    const { files, events, text } = await yard.must('screenshot', { full: true });
    expect(await inspect(yard, files[0])).toMatchObject({ height: 5000, y: 1519.5 });
    const small = await inspect(yard, events.find(({ type }) => type === 'image').path);
    expect(small.height).toBe(2000);
    expect(small.y * Number(text.match(/× ([\d.]+)/)[1])).toBeCloseTo(1520, -1);
  });

  test('labels are drawn for the picture alone, and listed with their controls', async () => {
    await yard.open('<button style="margin:200px">Buy</button><p style="height:3000px"></p><button>Far</button>');
    const { files, text } = await yard.must('screenshot', { annotate: true });
    expect(text).toMatch(/^labelled:\n- button "Buy" \[ref=e\d+\]\nimage/);
    expect(await inspect(yard, files[0])).toMatchObject({ x: expect.closeTo(220, -2), y: expect.closeTo(210, -2) });
    const plain = await yard.must('screenshot', { snapshot: true });
    expect((await inspect(yard, plain.files[0])).share).toBe(0);
    expect(plain.text).toContain('button "Far"');
  });

  test('a file’s name decides its format, and an unnamed one is not put in the working folder', async () => {
    await yard.open('');
    const { files } = await yard.must('screenshot', { output: 'a.jpg' });
    expect(files).toEqual([path.join(yard.home.dir, 'a.jpg')]);
    expect(fs.readFileSync(files[0], 'hex')).toMatch(/^ffd8/);
    expect(path.dirname((await yard.must('screenshot')).files[0])).not.toBe(yard.home.dir);
  });
});

describe('with the browser zoomed to 150%', () => {
  const yard = useYard();
  const zoom = { partition: { default_zoom_level: { x: Math.log(1.5) / Math.log(1.2) } } };

  test('the page is zoomed', async () => {
    const folder = path.join(yard.home.env.TABYARD_HOME, 'profiles/default/browser/Default');
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, 'Preferences'), JSON.stringify(zoom));
    await yard.open('');
    expect((await yard.must('eval', { code: 'devicePixelRatio' })).value).toBeCloseTo(1.5);
  });

  test.each([
    ['set viewport', { width: 600, height: 400 }, 600],
    ['set device', { name: 'Pixel 7' }, 412],
  ])('%s gives the page its width all the same', async (command, args, width) => {
    await yard.open('<meta name=viewport content="width=device-width">');
    await yard.must(command, args);
    expect((await yard.must('eval', { code: 'innerWidth' })).value).toBe(width);
  });

  picturesAndClicksAgree(yard);
});
