import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutCredentials } from '../../src/text/credentials.ts';

const TOKEN = 'made-up-token-42';

test.each([
  '/data?page=2&api_key=TOKEN&sort=name',
  'https://a.test/cb?code=TOKEN#access_token=TOKEN',
  '/file?X-Amz-Signature=TOKEN',
  'user%5Bpassword%5D=TOKEN&client_secret=TOKEN',
  '/login?next=%2Fapi%3Ftoken%3DTOKEN',
  '{"user":{"id":12345678901234567890,"refreshToken":"TOKEN"},"token_type":"Bearer"}',
  '{"tokens":["TOKEN"],"token":{"value":"TOKEN"},"fields":[{"name":"password","value":"TOKEN"}]}',
  '{"next":"/a?token=TOKEN","inner":"{\\"secret\\":\\"TOKEN\\"}"}',
  'data: {"sessionId": "TOKEN"}\n\n',
  '--b\r\nContent-Disposition: form-data; name="password"\r\n\r\nTOKEN\r\n--b--',
  '<meta name="csrf-token" content="TOKEN"><Password>TOKEN</Password>',
  'sent Bearer TOKEN',
])('the credential alone is hidden in %j', (text) => {
  expect(withoutCredentials(text.replaceAll('TOKEN', TOKEN))).toBe(text.replaceAll('TOKEN', '***'));
});

test.each([
  '/search?q=token&code=US&key=name&pageToken=CiAKGjBpNDd2',
  '{"code":"INVALID_ARGUMENT","key":"PROJ-1041","max_tokens":100,"has_password":true,"author":"Ann"}',
  '{"error":{"code":"rate_limit_exceeded","message":"The token has expired"}}',
])('nothing is hidden in %j', (text) => {
  expect(withoutCredentials(text)).toBe(text);
});

test('JSON stays JSON, and loses a password of any characters at any depth', () => {
  const password = fc.string({ unit: 'grapheme' }).map((text) => `canary${text}`);
  fc.assert(
    fc.property(fc.jsonValue(), password, (other, password) => {
      const shown = withoutCredentials(JSON.stringify({ other, list: [{ password }] }));
      expect(JSON.parse(shown).list).toEqual([{ password: '***' }]);
    }),
    { seed: 1 },
  );
});

test('a very long string is passed over', () => {
  const json = JSON.stringify({ text: '\n"\\'.repeat(1e6), picture: `eyJ${'a'.repeat(8e6)}`, token: TOKEN });
  expect(withoutCredentials(json) === json.replace(TOKEN, '***')).toBe(true);
});
