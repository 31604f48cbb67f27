(** [cut text n] is the first [n] bytes of [text], and the rest.
    @raise Invalid_argument if [text] has no such place. *)
external cut : string -> int -> string * string = "text_cut"
