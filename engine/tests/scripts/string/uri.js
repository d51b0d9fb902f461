function failure(action) {
  try {
    action();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

print(encodeURI("/a b?q=é#😀"), encodeURIComponent("/a b?q=é"));
// expect: /a%20b?q=%C3%A9#%F0%9F%98%80 %2Fa%20b%3Fq%3D%C3%A9
print(decodeURI("%2F%41%c3%a9"), decodeURIComponent("%2F%F0%9F%98%80")); // expect: %2FAé /😀
print(escape("a é\u0100+"), unescape("%41%u00e9%u12%zz%")); // expect: a%20%E9%u0100+ Aé%u12%zz%
print(failure(() => encodeURI("\ud800"))); // expect: URIError: URI malformed
print(["%", "%C3", "%C0%80", "%ED%A0%80", "%80"].every((bad) => failure(() => decodeURI(bad))));
// expect: true
