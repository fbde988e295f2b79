import Ictd.Spec
