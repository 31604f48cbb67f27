(* sqlite3-ocaml 5.1.0: caml_sqlite3_backup_init stores its result in a block that it never
   allocates. *)
open Sqlite3

let () =
  let src = db_open ":memory:" and dst = db_open ":memory:" in
  Repeat.count_wrong (fun () ->
      Backup.(finish (init ~dst ~dst_name:"main" ~src ~src_name:"main")) = Rc.OK)
