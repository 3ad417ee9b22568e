from lsazip._core.codecs.mix.efforts import Efforts

DEEP: Efforts
