create table t(n integer primary key, s text);
create index by_s on t(s);
with recursive c(n) as (select 1 union all select n + 1 from c limit 100000000)
insert or replace into t select n % 20000, printf('%x %d', n * 7919 % 10007, n) from c;
