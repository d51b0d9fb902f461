// Nothing here depends on the local time zone.
const iso = (text) => new Date(text).toJSON();
print(iso("2021-03-07"), iso("2021-03-07T10:20:30.4567+05:30"), iso("-000001-12-31T24:00Z"));
// expect: 2021-03-07T00:00:00.000Z 2021-03-07T04:50:30.456Z 0000-01-01T00:00:00.000Z
print(iso("Mar 7, 2021 5:04 pm EST"), iso("Sunday 7 march 99 10:20 GMT+0130 (anywhere)"), iso("3/7/2021 UTC"));
// expect: 2021-03-07T22:04:00.000Z 1999-03-07T08:50:00.000Z 2021-03-07T00:00:00.000Z
print(iso("2021-13-01"), iso("7 2021 nonsense"), iso("-000000-01-01T00:00Z"));
// expect: null null null
print(new Date(8.64e15).toISOString(), new Date(-1e14).toUTCString(), new Date(8.64e15 + 1));
// expect: +275760-09-13T00:00:00.000Z Thu, 15 Feb -1199 14:13:20 GMT Invalid Date

const date = new Date(2024, 0, 31, 13, 5, 9);
date.setMonth(1);
print(date.toLocaleString(), date.toDateString(), Date.parse(date) === date.getTime());
// expect: 3/2/2024, 1:05:09 PM Sat Mar 02 2024 true
