/** Takes a socket's address, or the host name of a URL. */
export function isLoopback(host: string): boolean {
  return /^(localhost|(::ffff:)?127(\.\d+){3}|::1|\[::1\])$/.test(host);
}
