export const outbox = [
  `create table outbox (
    id text primary key, channel text not null, address text not null, text text not null, approval_id text,
    reference text, due_at bigint, tries bigint not null)`,
  `insert into outbox
    select id, 'telegram', cast(chat_id as text), text, approval_id, cast(message_id as text), due_at, tries
    from telegram_outbox`,
  "drop table telegram_outbox",
  "create index outbox_due on outbox (channel, id) where due_at is not null",
  "create index outbox_sent on outbox (channel, address, reference)",
];
