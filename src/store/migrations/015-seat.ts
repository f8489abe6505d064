export const seat = ["alter table steps add column gate text"];
